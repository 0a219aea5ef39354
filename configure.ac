AC_PREREQ([2.69])
AC_INIT([talus], [0.1.0])
AC_CONFIG_SRCDIR([src/world/world.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
PKG_CHECK_MODULES([DEPENDENCY], [yaml-0.1 libzstd zlib libxxhash hdf5 libpng])
PKG_CHECK_MODULES([CHECK], [check])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
