import { defineConfig } from "vite";
import solid from "vite-plugin-solid";

export default defineConfig({
  plugins: [solid()],
  // The content security policy allows no `data:` addresses.
  build: { assetsInlineLimit: 0 },
});
