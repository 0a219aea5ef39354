dist_man_MANS += man/talus-output.5
