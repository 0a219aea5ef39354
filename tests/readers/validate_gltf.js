// node validate_gltf.js FILE.glb REPORT.json: what the Khronos validator finds.
const fs = require("fs");
const validator = require("gltf-validator");

validator
    .validateBytes(new Uint8Array(fs.readFileSync(process.argv[2])))
    .then((report) => fs.writeFileSync(process.argv[3], JSON.stringify(report)));
