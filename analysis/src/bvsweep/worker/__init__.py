"""The process that evaluates a study's Python for one rank of the program.

Nothing here may import more than NumPy and the standard library until the user's code asks for it.

The program does not link Python. A rank starts this process in a group of its own, without the
launcher's variables; `worker/process.hpp` describes its descriptors. It ignores stop signals and
leaves them to its rank, and exits when the rank hangs up.

A message is a count of parts, the length of each, and their bytes. Counts and lengths are unsigned
64-bit integers in the machine's byte order. A part is UTF-8 text or an array of doubles, and points
are stored one input after another. The worker first sends `bvsweep` and the protocol's number. It
answers each request with `ok` or `error`; the warnings since the last answer, one to a line after
the number of its fit in the request; and the results or the error's text.

The requests, with their further parts and their results:

setup: the pickled objects of `bvsweep.run`, or nothing; the folders to import from.
table: why indicators cannot stand in for the features, or nothing; `1` if any has levels; the
    targets; then for each table its source (typed columns, Parquet, or the name of a pickle in
    `setup`), the positions there of the features and the target, and the numbers of the rows in
    use, as 64-bit integers.
convert: `workbook` or `parquet`, the file, the sheet, the decimal mark, the limits of bytes and of
    values. Gives a note, and CSV or typed columns.
function: an expression or stand-in.
truth, probability: that text; its parameters, as for `check`; D; points. Gives the truth at each
    point, or each class's weight.
draw: that text; its parameters; the words of a seed; a count. Gives so many inputs.
estimator: the expression or stand-in; the names of the axes in use.
check: a cell, as in `K=3; lambda_=0.1; C=10`.
kind: the same. Gives `classifier`, or another word.
classes: `1` if votes will do; the names of the classes, between zero bytes.
versions: nothing. Gives the text of the fingerprint.
fit: the seed's bits, D, the training inputs, the targets, points, `1` or `0`, cells one to a line;
    for a table, the places of the training and of the test rows, as 32-bit integers, and the points
    of `--at`. Gives each cell's predictions at the points, and with `1` also at the training rows.
    A table's inputs and points are left empty, until an answer without a result asks for them.
"""
