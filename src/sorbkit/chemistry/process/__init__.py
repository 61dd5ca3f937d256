"""From the flask to the plant: solutes that compete for one adsorbent, and packed beds."""
