// The relay never delivers where an organisation would refuse a channel.

const ASK_ADMIN = "Ask your organisation's administrator to";
const LOGIN_LIFETIME_MS = 10 * 60 * 1000;

/** @type {{ at: number, cause: string } | undefined} */
let lastLogin;

/** Has the login looked up anew, since a slash command may have changed it. */
export function forgetLogin() {
  lastLogin = undefined;
}

/**
 * Returns why the relay must not deliver, with the fix, or "" if it may.
 * @param {() => Promise<Record<string, unknown>>} readPolicy gives the managed settings
 * @param {() => Promise<Login>} readLogin starts a process, so its answer is kept for a while
 */
export async function whyForbidden(readPolicy, readLogin) {
  const policy = await readPolicy().catch(() => undefined);
  if (!policy) return "The relay cannot read your organisation's policy, so it stands down. Restart Claude Code.";
  if (Object.keys(policy).length > 0 && policy.channelsEnabled !== true) {
    return `Your organisation's policy does not enable channels, so the relay stands down too. ${ASK_ADMIN} set channelsEnabled.`;
  }
  const allowed = policy.allowedChannelPlugins;
  if (allowed !== undefined && !(Array.isArray(allowed) && allowed.some(isOurPlugin))) {
    return `Your organisation's policy does not allow this channel, so the relay stands down too. ${ASK_ADMIN} add the plugin aiui, of the marketplace aiui-claude-channel, to allowedChannelPlugins.`;
  }
  if (policy.channelsEnabled === true) return "";
  if (!lastLogin || Math.abs(Date.now() - lastLogin.at) > LOGIN_LIFETIME_MS) {
    const login = await readLogin().catch(() => undefined);
    if (!login?.authMethod) {
      return "The relay cannot tell whether your login is an organisation's, so it stands down. Put claude on the PATH, so that `claude auth status` works.";
    }
    lastLogin = { at: Date.now(), cause: whyLoginForbids(login) };
  }
  return lastLogin.cause;
}

/** @typedef {{ authMethod?: string, subscriptionType?: string | null, hasGatewayToken: boolean }} Login */

/** @param {Login} login */
function whyLoginForbids({ authMethod, subscriptionType, hasGatewayToken }) {
  // Claude Code gives a gateway's token the same name as a token from claude.ai.
  const isClaudeAI = authMethod === "claude.ai" || (authMethod === "oauth_token" && !hasGatewayToken);
  if (!isClaudeAI || subscriptionType === "pro" || subscriptionType === "max") return "";
  return `Your claude.ai login is not known to be Pro or Max, and no policy of an organisation's enables channels, so the relay stands down. ${ASK_ADMIN} set channelsEnabled.`;
}

/** @param {{ marketplace?: string, plugin?: string } | null} entry */
const isOurPlugin = (entry) => entry?.marketplace === "aiui-claude-channel" && entry.plugin === "aiui";
