AC_PREREQ([2.69])
AC_INIT([talus], [0.1.0])
AC_CONFIG_SRCDIR([src/world/world.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
: ${CFLAGS="-O2 -g"}
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

dnl ---- The same bits from every build ----

dnl Makefile.am refuses these too, when they are given to make.
AC_SUBST([UNSOUND_FLAGS], ["m4_normalize([-Ofast -ffast-math -funsafe-math-optimizations
    -fassociative-math -freciprocal-math -ffinite-math-only -fno-signed-zeros -fno-honor-nans
    -fno-honor-infinities -fapprox-func -ffp-model=fast -ffp-model=aggressive
    -fdenormal-fp-math=preserve-sign -fdenormal-fp-math=positive-zero -mdaz-ftz
    -fsingle-precision-constant -mfpmath=387 -mfpmath=both -mfpmath=sse+387 -mfpmath=sse,387])"])
for flag in $UNSOUND_FLAGS; do
    AS_CASE([" $CC $CPPFLAGS $CFLAGS $LDFLAGS "], [*" $flag "*],
        [AC_MSG_ERROR([$flag would change the results of a simulation; leave it out])])
done

AC_MSG_CHECKING([whether arithmetic follows IEEE 754])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <float.h>
#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || (FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16)
#error
#endif
int unused;]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([m4_normalize([this compiler uses fast-math or x87 precision, which would change
         the results of a simulation; on 32-bit x86 add -msse2 -mfpmath=sse to CFLAGS])])])

dnl These follow the user's flags, and so overrule them. GCC 12's vectoriser fuses a multiply and
dnl an add whatever -ffp-contract says, once -march gives it the instruction. The kernels are
dnl written on vector types and do not need it.
LAST_CFLAGS=-ffp-contract=off
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if defined __clang__ || !(defined __FMA__ || defined __FMA4__ || defined __AVX512F__ \
    || defined __ARM_FEATURE_COMPLEX)
#error
#endif
int unused;]])], [LAST_CFLAGS="$LAST_CFLAGS -fno-tree-loop-vectorize -fno-tree-slp-vectorize"])
AC_SUBST([LAST_CFLAGS])

dnl ---- Libraries ----

dnl TALUS_LIBRARY(VARIABLE, PKG-CONFIG NAME, HEADER, LIBRARY, FUNCTION, DEBIAN PACKAGE)
dnl Sets VARIABLE_CFLAGS and VARIABLE_LIBS, or notes the package as missing.
AC_DEFUN([TALUS_LIBRARY], [
    PKG_CHECK_MODULES([$1], [$2], [], [
        $1_LIBS=-l$4
        AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$4], [$5], [:], [missing="$missing $6"])],
            [missing="$missing $6"])])])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config's macros are missing (Debian: pkgconf)])])
PKG_PROG_PKG_CONFIG
missing=
TALUS_LIBRARY([YAML], [yaml-0.1], [yaml.h], [yaml], [yaml_parser_initialize], [libyaml-dev])
TALUS_LIBRARY([ZSTD], [libzstd], [zstd.h], [zstd], [ZSTD_compress2], [libzstd-dev])
TALUS_LIBRARY([ZLIB], [zlib], [zlib.h], [z], [compress2], [zlib1g-dev])
TALUS_LIBRARY([XXHASH], [libxxhash], [xxhash.h], [xxhash], [XXH3_128bits], [libxxhash-dev])
TALUS_LIBRARY([PNG], [libpng], [png.h], [png], [png_create_write_struct], [libpng-dev])
TALUS_LIBRARY([GIF], [libgif], [gif_lib.h], [gif], [EGifOpen], [libgif-dev])
dnl FreeType is loaded when text is first drawn, so only its headers are needed here.
TALUS_LIBRARY([FREETYPE], [freetype2], [ft2build.h], [freetype], [FT_Init_FreeType],
    [libfreetype-dev])
AC_SEARCH_LIBS([dlopen], [dl])

dnl ---- HDF5 ----

AC_ARG_WITH([hdf5], [AS_HELP_STRING([--with-hdf5=PREFIX],
    [where HDF5 1.10.5 or later is installed, or the path of its h5cc (default: that of h5cc or
     h5pcc on the PATH, else of pkg-config)])], [], [with_hdf5=yes])
AC_ARG_ENABLE([static-hdf5], [AS_HELP_STRING([--disable-static-hdf5],
    [link the shared HDF5 even where there is a static one, which starts faster])],
    [], [enable_static_hdf5=yes])

AC_ARG_WITH([hdf5-plugin-dir], [AS_HELP_STRING([--with-hdf5-plugin-dir=DIR],
    [where to install the zstd plugin for other programs (default: LIBDIR/hdf5/plugin)])],
    [], [with_hdf5_plugin_dir='${libdir}/hdf5/plugin'])
AS_CASE([$with_hdf5_plugin_dir], [/* | '${'*], [],
    [AC_MSG_ERROR([--with-hdf5-plugin-dir needs an absolute path])])
AC_SUBST([pluginexecdir], [$with_hdf5_plugin_dir])

# Succeeds if a program that does what talus does links with the flags $1 and the libraries $2.
hdf5_links() {
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$1 $CPPFLAGS" LIBS="$2 $LIBS -pthread"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <hdf5.h>]], [[
        const hid_t file = H5Fcreate("", 0, H5Pcreate(H5P_FILE_CREATE), H5P_DEFAULT);
        return H5Zregister(0) + H5Dwrite_chunk(file, H5P_DEFAULT, 0, 0, 0, 0) +
            H5Dget_chunk_info_by_coord(file, 0, 0, 0, 0);]])],
        [linked=yes], [linked=no])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    test $linked = yes
}

# Tries the HDF5 that the compiler flags in the arguments lead to.
#
# The static library comes first. Debian's shared one loads libcurl and thirty more libraries for a
# driver that talus never uses, which takes as long as a small run does. The shared one is taken
# if the static one cannot link without them.
hdf5_try() {
    HDF5_CFLAGS= HDF5_LIBS= folders= search= run_paths=
    for word in "$@"; do
        case $word in
        -I/usr/include) ;;
        -I*) HDF5_CFLAGS="$HDF5_CFLAGS -isystem ${word#-I}" ;;
        -L*) folders="$folders ${word#-L}" ;;
        */libhdf5*.a | */libhdf5*.so) folders="$folders ${word%/*}" ;;
        -lmpi*) HDF5_LIBS="$HDF5_LIBS $word" ;;
        esac
    done
    for folder in $folders; do
        test -d "$folder" || continue
        AS_CASE(["$search "], [*" -L$folder "*], [continue])
        search="$search -L$folder"
        AS_CASE([$folder], [/usr/lib* | /lib*], [], [run_paths="$run_paths -Wl,-rpath,$folder"])
    done
    for folder in $folders; do
        test "$enable_static_hdf5" = yes && test -f "$folder/libhdf5.a" || continue
        for szip in "" -lsz; do
            static="$search $run_paths $folder/libhdf5.a $HDF5_LIBS $szip -lz -lm"
            if hdf5_links "$HDF5_CFLAGS" "$static"; then
                HDF5_LIBS=$static hdf5_found="$folder/libhdf5.a"
                return 0
            fi
        done
    done
    HDF5_LIBS="$search $run_paths -lhdf5 $HDF5_LIBS"
    hdf5_links "$HDF5_CFLAGS" "$HDF5_LIBS" && hdf5_found="shared,$search"
}

hdf5_try_prefix() {
    test -f "$1/include/hdf5.h" && hdf5_try "-I$1/include" "-L$1/lib64" "-L$1/lib" $2
}

# A parallel HDF5's wrapper calls MPI's, whose flags hdf5.h needs too.
hdf5_try_wrapper() {
    wrapper=$(command -v "$1") || return 1
    shown=$("$wrapper" -show 2>&AS_MESSAGE_LOG_FD)
    AS_CASE([${shown%% *}], [*mpi*], [shown="$shown $(${shown%% *} -show 2>&AS_MESSAGE_LOG_FD)"])
    AS_CASE([$shown], [*-I*hdf5*], [hdf5_try $shown && return 0])
    hdf5_try_prefix "${wrapper%/*/*}" "$shown" || { test -n "$shown" && hdf5_try $shown; }
}

AC_MSG_CHECKING([for HDF5])
hdf5_found=no
AS_IF([test "$with_hdf5" = yes], [
    hdf5_try_wrapper h5cc || hdf5_try_wrapper h5pcc ||
        hdf5_try $(${PKG_CONFIG:-false} --cflags --libs hdf5 2>&AS_MESSAGE_LOG_FD) ||
        missing="$missing libhdf5-dev"
], [test -f "$with_hdf5"], [
    hdf5_try_wrapper "$with_hdf5"
], [test -d "$with_hdf5"], [
    with_hdf5=$(cd "$with_hdf5" && pwd)
    hdf5_try_prefix "$with_hdf5" || hdf5_try_wrapper "$with_hdf5/bin/h5cc" ||
        hdf5_try_wrapper "$with_hdf5/bin/h5pcc"
])
AC_MSG_RESULT([$hdf5_found])
AS_IF([test "$with_hdf5" != yes && test "$hdf5_found" = no],
    [AC_MSG_ERROR([m4_normalize([--with-hdf5=$with_hdf5 leads to no HDF5 1.10.5 or later that links
        (Debian: libhdf5-dev); config.log has the attempts])])])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing. On Debian or Ubuntu:
    sudo apt-get install$missing])])

DEPENDENCY_CFLAGS="$HDF5_CFLAGS $YAML_CFLAGS $ZSTD_CFLAGS $ZLIB_CFLAGS $XXHASH_CFLAGS"
DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $PNG_CFLAGS $GIF_CFLAGS $FREETYPE_CFLAGS"
DEPENDENCY_LIBS="$HDF5_LIBS $YAML_LIBS $ZSTD_LIBS $XXHASH_LIBS $PNG_LIBS $GIF_LIBS $ZLIB_LIBS"
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])

dnl ---- MPI ----

AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=PREFIX@:>@],
    [let ranks share a run, with the MPI installed there (default: that of MPICC, of mpicc on the
     PATH or of pkg-config, if there is one)])], [], [with_mpi=check])
AC_ARG_VAR([MPICC], [MPI's compiler wrapper, which is only asked for its flags])

# Tries the MPI that the compiler flags in the arguments lead to. Only a module links it, with the
# compiler of all the rest. A library outside the system's folders is then found without a module
# loaded or LD_LIBRARY_PATH set.
mpi_try() {
    MPI_CFLAGS= MPI_LIBS= mpi_headers= previous=
    for word in "$@"; do
        word=$(printf '%s\n' "$word" | tr -d '"')
        case $previous:$word in
        -Xlinker:* | *:-Xlinker) MPI_LIBS="$MPI_LIBS $word" ;;
        *:-I/usr/include) ;;
        *:-I*)
            MPI_CFLAGS="$MPI_CFLAGS -isystem ${word#-I}"
            mpi_headers="$mpi_headers -idirafter ${word#-I}" ;;
        *:-L/usr/lib* | *:-L/lib*) MPI_LIBS="$MPI_LIBS $word" ;;
        *:-L*) MPI_LIBS="$MPI_LIBS $word -Wl,-rpath,${word#-L}" ;;
        *:-l* | *:-Wl,* | *:-pthread | *:/*.so) MPI_LIBS="$MPI_LIBS $word" ;;
        esac
        previous=$word
    done
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$MPI_CFLAGS $CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[
        MPI_Request request;
        return MPI_Ibcast(0, 0, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);]])],
        [linked=yes], [linked=no])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    test $linked = yes
}

# Open MPI's kind answers the first question, MPICH's the second, and Cray's the third.
mpi_try_wrapper() {
    wrapper=$(command -v "$1") || return 1
    for question in --showme -show --cray-print-opts=all; do
        shown=$("$wrapper" $question 2>&AS_MESSAGE_LOG_FD) && mpi_try $shown &&
            mpi_found=$wrapper && return 0
    done
    return 1
}

mpi_try_packages() {
    for package in mpi-c ompi-c mpich mpi; do
        shown=$(${PKG_CONFIG:-false} --cflags --libs $package 2>&AS_MESSAGE_LOG_FD) &&
            mpi_try $shown && mpi_found="pkg-config's $package" && return 0
    done
    return 1
}

mpi_try_prefix() {
    mpi_try_wrapper "$1/bin/mpicc" && return 0
    test -f "$1/include/mpi.h" && mpi_try "-I$1/include" "-L$1/lib64" "-L$1/lib" -lmpi &&
        mpi_found=$1
}

AC_MSG_CHECKING([for MPI])
mpi_found=no
AS_CASE([$with_mpi:$MPICC],
    [no:*], [],
    [yes: | check:], [mpi_try_wrapper mpicc || mpi_try_packages || { mpi_try && mpi_found=$CC; }],
    [yes:* | check:*], [with_mpi=yes; mpi_try_wrapper "$MPICC"],
    [test -d "$with_mpi" && mpi_try_prefix "$(cd "$with_mpi" && pwd)"])
AC_MSG_RESULT([$mpi_found])
AS_IF([test "$mpi_found" != no], [
    # For the linters. Last of all, so that they hide no other library's headers.
    DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $mpi_headers"
    # An Open MPI without these parts ends every task, with a page of text, unless srun has PMIx.
    ompi_info=ompi_info
    test -f "$mpi_found" && ompi_info=${mpi_found%/*}/ompi_info
    if parts=$("$ompi_info" --parsable 2>&AS_MESSAGE_LOG_FD); then
        AS_CASE([$parts], [*mca:pmix:s1:* | *mca:pmix:s2:* | *mca:pmix:cray:*], [],
            [MPI_CFLAGS="$MPI_CFLAGS -DTL_NO_SLURM_PMI"])
    fi
], [test "$with_mpi" = no || test "$with_mpi" = check], [
    MPI_CFLAGS= MPI_LIBS=
], [AC_MSG_ERROR([m4_normalize([--with-mpi or MPICC leads to no MPI 3 or later that links (Debian:
    libopenmpi-dev); config.log has the attempts, and --without-mpi builds without it])])])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
AM_CONDITIONAL([WITH_MPI], [test "$mpi_found" != no])

dnl ---- What only the tests need ----

MISSING_FOR_TESTS=
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [], [MISSING_FOR_TESTS=" check"])

AC_ARG_VAR([PYTHON], [the Python 3 that runs the tests])
AC_MSG_CHECKING([for a Python with the modules that the tests use])
python_found=no
for python in ${PYTHON:-python3 /usr/bin/python3}; do
    if "$python" -c 'import h5py, jsonschema, numpy, PIL, pytest, yaml, zstandard' \
        2>&AS_MESSAGE_LOG_FD; then
        PYTHON=$(command -v "$python") python_found=$PYTHON
        break
    fi
done
AC_MSG_RESULT([$python_found])
AS_IF([test "$python_found" = no], [
    MISSING_FOR_TESTS="$MISSING_FOR_TESTS m4_normalize([python3-h5py python3-jsonschema
        python3-numpy python3-pil python3-pytest python3-yaml python3-zstandard])"])
AS_IF([test -n "$MISSING_FOR_TESTS"],
    [AC_MSG_NOTICE([talus will build, but "make check" needs (Debian):$MISSING_FOR_TESTS])])
AC_SUBST([MISSING_FOR_TESTS])

dnl ---- For developers. Last, so that they do not upset the checks above ----

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
    [build with -fsanitize=LIST (default: address,undefined)])], [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no], [
    SANITIZE="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"
    SANITIZE="$SANITIZE -DTL_SANITIZED"
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS $SANITIZE"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [],
        [AC_MSG_ERROR([$CC cannot link with $SANITIZE (Debian, for clang: libclang-rt-dev)])])
    CFLAGS=$saved_CFLAGS])
AC_SUBST([SANITIZE])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
