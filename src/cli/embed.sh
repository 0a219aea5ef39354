#!/bin/sh
# Usage: embed.sh FOLDER FILE...
# Prints the C source of tl_example_files (cli/example_files.h) for those files under FOLDER.
set -eu
cd "$1"
shift

echo '/* Made by src/cli/embed.sh. */'
echo '#include "cli/example_files.h"'
index=0
for file; do
    bytes=$(od -An -v -tu1 "$file")
    echo "static const unsigned char file${index}[] = {"
    printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done

echo 'const tl_example_file tl_example_files[] = {'
index=0
for file; do
    echo "{\"${file##*/}\", (const char *)file$index, sizeof file$index - 1},"
    index=$((index + 1))
done
echo '};'
echo "const size_t tl_example_file_count = $index;"
