import aiui from "aiui-claude-channel-client/vite";

export default { plugins: [aiui()] };
