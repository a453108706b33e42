import react from "@vitejs/plugin-react";
import aiui from "aiui-claude-channel-client/vite";

export default { plugins: [react(), aiui()] };
