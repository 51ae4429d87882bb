# Wraps what ci/package has built. The versions are those of environment.yml.
package:
  name: dimfuzz
  version: ${{ env.get("DIMFUZZ_VERSION") }}
build:
  script:
    content: cp -R "$STAGED/." "$PREFIX"
    env:
      STAGED: ${{ env.get("DIMFUZZ_STAGED") }}
requirements:
  run:
    - libtorch 2.14.1.* cpu_mkl*
    - pytorch 2.14.1.* cpu_mkl*
    - python 3.13.*
    - numpy 2.5.*
    - libstdcxx >=15
    - fmt 12.1.*
    - reproc-cpp 14.2.*
    - gperftools 2.18.*
    - nlohmann_json 3.12.*
    - uv
    - pip
about:
  summary: Finds bugs in tensor libraries with named, ragged dims
