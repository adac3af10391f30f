# Choose another with, for example, `--variant mpi=mpich` or `--variant python=3.13`.
mpi: [openmpi]
python: ["3.12"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"] # the oldest glibc that the package runs on
