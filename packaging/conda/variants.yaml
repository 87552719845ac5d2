cuda: ["13.0"] # The version to which the register budgets are fitted.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
# The newest GCC that this nvcc accepts. conda cannot install a gcc and a g++ of different versions.
c_compiler_version: ["15"]
cxx_compiler_version: ["15"]
