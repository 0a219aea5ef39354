outputspecdir = $(docdir)
dist_outputspec_DATA = formats/output.md
