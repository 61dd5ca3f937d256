"""What is wrong or doubtful in a table's chemistry."""
