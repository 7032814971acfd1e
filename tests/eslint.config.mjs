// For the scripts that drive browsers and editors. The extension has its own settings.

import { createRequire } from "node:module";

const require = createRequire(new URL("../editors/vscode/", import.meta.url));

// They run partly in Node and partly in a page, so no one list of globals fits.
export default [require("@eslint/js").configs.recommended, { rules: { "no-undef": "off" } }];
