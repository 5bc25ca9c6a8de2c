# shellcheck shell=bash
# For share/setup: packages from Debian or Ubuntu.

debian_packages() {
    echo g++ cmake ninja-build pkg-config ccache scdoc libcli11-dev libfmt-dev libtbb-dev libxxhash-dev libzstd-dev \
        libsimdjson-dev libopenmpi-dev openmpi-bin libnetcdf-dev libhdf5-dev libdeflate-dev zlib1g-dev \
        libprotozero-dev libblosc-dev libudunits2-dev libutf8proc-dev libopen-trace-format2-dev libcairo2-dev \
        fonts-dejavu-core libdw-dev
    if is_for tests; then
        echo catch2 librapidcheck-dev python3-numpy python3-pytest python3-pytest-xdist zstd time otf2-tools nodejs \
            gfortran lammps eztrace netcdf-bin nco cdo python3-h5py python3-netcdf4 python3-xarray python3-pil \
            poppler-utils zsh dpkg-dev file libmpich-dev mpich python3-mpi4py chromium python3-pip python3-vtk9
    fi
    if is_for sanitize; then
        echo clang-19 libclang-rt-19-dev llvm-19
    fi
    if is_for lint; then
        echo git clang-format-19 clang-tidy-19 shellcheck flake8 mypy eslint node-typescript
    fi
}

is_debian() { has apt-get && has dpkg-query; }

# Asks for no password, and makes no attempt that sudo would report to an administrator.
may_become_root() {
    ((EUID == 0)) || { has sudo && { [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] || sudo -nl apt-get &>/dev/null; }; }
}

missing_debian_packages() {
    local package
    for package in $(debian_packages); do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
    done
}

install_debian_packages() {
    local missing as_root=()
    mapfile -t missing < <(missing_debian_packages)
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
