import { svelte } from "@sveltejs/vite-plugin-svelte";
import aiui from "aiui-claude-channel-client/vite";

export default { plugins: [svelte(), aiui()] };
