"""Tables as typed columns, and the files that libraries read for the program."""
