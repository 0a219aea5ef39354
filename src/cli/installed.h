/* Where `make install` puts what goes with the program. installed.sh writes the definitions. */
#ifndef TALUS_CLI_INSTALLED_H
#define TALUS_CLI_INSTALLED_H

typedef struct tl_installed_folder {
    const char *relative; /* to the program's folder, which holds when the prefix is moved */
    const char *absolute;
} tl_installed_folder;

extern const tl_installed_folder tl_installed_plugin;
extern const tl_installed_folder tl_installed_manual;
extern const tl_installed_folder tl_installed_examples;
extern const tl_installed_folder tl_installed_python;
extern const tl_installed_folder tl_installed_documents;

#endif
