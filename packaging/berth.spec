# In a checkout: rpmbuild --build-in-place -bb packaging/berth.spec
Name:           berth
Version:        %(sed -n 's/.*BERTH_VERSION "\(.*\)"/\1/p' src/base/version.h)
Release:        1%{?dist}
Summary:        Workload manager for GPU machines
License:        NOASSERTION

BuildRequires:  gcc make cmake pkgconfig
BuildRequires:  pkgconfig(jansson) pkgconfig(libuv) pkgconfig(libzmq) pkgconfig(sqlite3)
BuildRequires:  pkgconfig(hwloc) pkgconfig(pmix) pkgconfig(libmicrohttpd) pkgconfig(ncursesw)
Requires(post): shadow-utils
Suggests:       pmix

%global debug_package %{nil}

%description
Berth takes Slurm's commands, scripts and configuration files, and fences each
job to the GPUs that it was given.

This package can sit beside a real Slurm, which `berth doctor` checks. It
starts nothing, and keeps its commands in /usr/lib/berth/bin.

%package slurm
Summary:        Slurm's command names for Berth
Requires:       berth = %{version}-%{release}
Conflicts:      slurm slurm-slurmctld slurm-slurmd slurm-contribs

%description slurm
Puts sbatch, srun, squeue and the rest on every user's PATH, with their manual
pages and completions.

%build
tools/build build

%install
packaging/stage build build/rpm
for package in berth berth-slurm; do
    cp -a build/rpm/$package/. %{buildroot}
    # Manual pages are about to be compressed.
    find build/rpm/$package \( ! -type d -o -path "build/rpm/$package/*/berth*" \) \
        \( -type d -printf '%%%%dir /%%P\n' -o -path '*/man/*' -printf '/%%P*\n' -o -printf '/%%P\n' \) \
        >build/rpm/$package.files
done

%post -f packaging/set-up

%preun -f packaging/tear-down

%files -f build/rpm/berth.files

%files slurm -f build/rpm/berth-slurm.files
