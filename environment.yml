# The toolchain and libraries that ./dev installs.
name: dimfuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.1=cpu_mkl*
  - pytorch=2.14.1=cpu_mkl*
  - python=3.13
  - numpy=2.5
  # The glibc that the wheel needs, which is that of PyTorch's own wheels.
  - sysroot_linux-64=2.28
  - clangxx=22.1
  - compiler-rt=22.1
  - clang-tools=22.1
  - llvm-tools=22.1
  - lld=22.1
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - fmt=12.1
  - cli11=2.7
  - nlohmann_json=3.12
  - inja=3.5
  - reproc-cpp=14.2
  - gperftools=2.18
  - rapidcheck=2023.4.13
  - gtest=1.17
  - pytest=9.1
  - pytest-xdist=3.8
  - hypothesis=6.170
  - ruff=0.16
  - mypy=1.20
  - uv=0.12
  - pip
  - scikit-build-core=1.1
  - auditwheel=6.6
  - patchelf=0.19
  - actionlint=1.7
