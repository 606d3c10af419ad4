// `npm run lint` runs this from the project's root, so that it reaches the tests too.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { fileURLToPath } from "node:url";
import typescript from "typescript-eslint";

export default defineConfig(js.configs.recommended, typescript.configs.strictTypeChecked, {
  languageOptions: { parserOptions: { project: fileURLToPath(new URL("tsconfig.json", import.meta.url)) } },
  rules: {
    // The compiler knows the globals.
    "no-undef": "off",
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "no-restricted-properties": [
      "error",
      ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Names are text." })),
    ],
  },
});
