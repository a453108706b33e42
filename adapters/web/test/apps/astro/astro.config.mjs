import { defineConfig } from "astro/config";
import aiui from "aiui-claude-channel-client/vite";

export default defineConfig({ vite: { plugins: [aiui()] } });
