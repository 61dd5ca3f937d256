"""From the blocks of all sheets and files to one table: which hold flasks, and what the others add to those."""
