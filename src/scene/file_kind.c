#define _GNU_SOURCE
#include "scene/file_kind.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

enum {
    SEARCHED_BYTES = 1 << 16
};

typedef struct signature {
    const char *start;
    size_t length;
    const char *later; /* text that must follow somewhere near, or NULL */
    const char *kind;
} signature;

#define BYTES(text) text, sizeof(text) - 1

/* The first that fits counts. */
static const signature signatures[] = {
    {BYTES("PK\3\4"), "xl/", "an Excel workbook"},
    {BYTES("PK\3\4"), "opendocument.spreadsheet", "an OpenDocument spreadsheet"},
    {BYTES("PK\3\4"), "word/", "a Word document"},
    {BYTES("PK\3\4"), "3D/", "a 3MF model"},
    {BYTES("PK\3\4"), "Document.xml", "a FreeCAD document"},
    {BYTES("PK\3\4"), "\x93NUMPY", "an archive of NumPy arrays"},
    {BYTES("PK\3\4"), NULL, "a ZIP archive"},
    {BYTES("\xd0\xcf\x11\xe0"), NULL, "an old Excel, Word or CAD document"},
    {BYTES("\x1f\x8b\x08"), NULL, "a file compressed with gzip"},
    {BYTES("\x28\xb5\x2f\xfd"), NULL, "a file compressed with Zstandard"},
    {BYTES("\xfd\x37zXZ"), NULL, "a file compressed with xz"},
    {BYTES("%PDF-"), NULL, "a PDF document"},
    {BYTES("{\\rtf"), NULL, "a document in rich text (RTF)"},
    {BYTES("\x89PNG"), NULL, "a PNG image"},
    {BYTES("\xff\xd8\xff"), NULL, "a JPEG image"},
    {BYTES("GIF87a"), NULL, "a GIF image"},
    {BYTES("GIF89a"), NULL, "a GIF image"},
    {BYTES("II*\0"), NULL, "a TIFF or GeoTIFF image"},
    {BYTES("II+\0"), NULL, "a TIFF or GeoTIFF image"},
    {BYTES("MM\0*"), NULL, "a TIFF or GeoTIFF image"},
    {BYTES("RIFF"), "WEBPVP8", "a WebP image"},
    {BYTES("P6\n"), "\n255\n", "a PPM image"},
    {BYTES("v/1\1"), NULL, "an OpenEXR image"},
    {BYTES("\x93NUMPY"), NULL, "a NumPy array"},
    {BYTES("\x89HDF\r\n"), NULL, "an HDF5 file, such as a recording"},
    {BYTES("CDF\1"), NULL, "a NetCDF file"},
    {BYTES("CDF\2"), NULL, "a NetCDF file"},
    {BYTES("MATLAB 5.0 MAT"), NULL, "a MATLAB file"},
    {BYTES("PAR1\x15"), NULL, "a Parquet table"},
    {BYTES("glTF\2"), NULL, "a glTF model"},
    {BYTES("Kaydara FBX"), NULL, "an FBX model"},
    {BYTES("; FBX "), NULL, "an FBX model"},
    {BYTES("BLENDER-v"), NULL, "a Blender project"},
    {BYTES("PXR-USDC"), NULL, "a USD scene"},
    {BYTES("#usda "), NULL, "a USD scene"},
    {BYTES("ISO-10303-21"), NULL, "a STEP model"},
    {BYTES("OFF\n"), NULL, "an OFF mesh"},
    {BYTES("OFF\r"), NULL, "an OFF mesh"},
    {BYTES("solid "), "endfacet", "an STL mesh"},
    {BYTES("ply\n"), "end_header", "a PLY file"},
    {BYTES("ply\r"), "end_header", "a PLY file"},
    {BYTES("# vtk DataFile"), NULL, "a VTK file"},
    {BYTES("<VTKFile"), NULL, "a VTK file"},
    {BYTES("<?xml"), "<VTKFile", "a VTK file"},
    {BYTES("<?xml"), "<COLLADA", "a COLLADA model"},
    {BYTES("<?xml"), NULL, "an XML document"},
    {BYTES("<!DOCTYPE html"), NULL, "a web page"},
    {BYTES("<!doctype html"), NULL, "a web page"},
    {BYTES("<html"), NULL, "a web page"},
    {BYTES("version https://git-lfs"), NULL, "a Git LFS pointer (git lfs pull gets its file)"}};

/* "BM" starts text too, but then no four zeros follow the file's size. */
static bool is_bitmap(const char *bytes, size_t length)
{
    return length >= 26 && memcmp(bytes, "BM", 2) == 0 && memcmp(bytes + 6, "\0\0\0", 4) == 0;
}

const char *tl_file_kind(const char *bytes, size_t length)
{
    while (length > 0 && bytes[0] == '\n') {
        bytes++;
        length--;
    }
    const size_t near = length < SEARCHED_BYTES ? length : SEARCHED_BYTES;
    for (const signature *at = signatures; at < signatures + TL_COUNT(signatures); at++) {
        if (length >= at->length && memcmp(bytes, at->start, at->length) == 0 &&
            (at->later == NULL || memmem(bytes, near, at->later, strlen(at->later)) != NULL)) {
            return at->kind;
        }
    }
    return is_bitmap(bytes, length) ? "a BMP image" : NULL;
}
