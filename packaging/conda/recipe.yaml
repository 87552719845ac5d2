# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build-conda
# With `--variant cuda=none` it leaves out the GPU kernels.
package:
  name: geokernels
  version: 0.1.0

source:
  path: ../..

build:
  string: ${{ "cpu" if cuda == "none" else "cuda" }}_h${{ hash }}_0
  skip: not linux
  script:
    - >-
      cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF
      -DWITH_CUDA=${{ "OFF" if cuda == "none" else "ON" }}
      -DCMAKE_CUDA_ARCHITECTURES='90-real;75-virtual'
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
    - pkg-config
    - if: cuda != "none"
      then:
        - ${{ compiler("cxx") }}
        - cuda-nvcc ${{ cuda }}.*
  host:
    - isa-l
    - laszip
    - libgdal-core
    - libiconv
    - libsqlite
    - proj
  run:
    - ${{ pin_compatible("laszip", upper_bound="x.x") }} # It pins nothing itself.
  ignore_run_exports:
    by_name:
      - cuda-version # The CUDA runtime is linked in, and the commands start without a driver.

tests:
  - package_contents:
      files:
        - share/man/man1/{geoconv,medianfilt}.1
        - share/bash-completion/completions/{geoconv,medianfilt}
        - share/zsh/site-functions/_{geoconv,medianfilt}
  - files:
      source:
        - examples/
    script:
      - geoconv --version | grep -x "geoconv $PKG_VERSION"
      - echo 0 0 0 | geoconv lla2ecef | grep '^6378137.0000 '
      - geoconv lla2ecef --scale 0.01 examples/stations.csv stations.laz
      - geoconv ecef2lla stations.laz stations.gpkg
      - echo 52 -1 | env -u PROJ_DATA -u PROJ_NETWORK geoconv transform --from EPSG:4326 --to EPSG:27700 2>&1 | grep 'not installed'
      - medianfilt --check all examples/raster.tif median.tif

about:
  summary: Fast, exact coordinate conversion and raster rank filters
