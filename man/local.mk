dist_man_MANS += man/talus-render.1
dist_man_MANS += man/talus-output.5
dist_man_MANS += man/talus-export.1
