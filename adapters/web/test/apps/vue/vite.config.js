import vue from "@vitejs/plugin-vue";
import aiui from "aiui-claude-channel-client/vite";

export default { plugins: [vue(), aiui()] };
