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
# FreeType is loaded when text is first drawn, so only its headers are needed here.
PKG_CHECK_MODULES([FREETYPE], [freetype2])
DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $FREETYPE_CFLAGS"
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_LIB([gif], [EGifOpen], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lgif"],
    [AC_MSG_ERROR([giflib 5 is needed (Debian: libgif-dev)])])
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([CHECK], [check])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
