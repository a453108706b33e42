import type { NextConfig } from "next";
import aiui from "aiui-claude-channel-client/next";

const nextConfig: NextConfig = {};

export default aiui(nextConfig);
