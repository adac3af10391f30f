"""Turn the keywords of `bvsweep.run` into arguments and files for the program."""
