// The relay's policy, for the logins and organisations that the real client cannot be given offline.
import assert from "node:assert/strict";
import { test } from "node:test";
import { forgetLogin, whyForbidden } from "../adapters/claudecode/relay/hooks/policy.js";

const ours = { marketplace: "aiui-claude-channel", plugin: "aiui" };
const key = { authMethod: "api_key" };
const team = { authMethod: "claude.ai", subscriptionType: "team" };
const gives = (value) => async () => value ?? Promise.reject(new Error("it cannot be read"));

for (const [policy, login, cause] of [
  [{}, key, ""],
  [{}, { authMethod: "third_party" }, ""],
  [{}, { authMethod: "claude.ai", subscriptionType: "pro" }, ""],
  [{}, { authMethod: "claude.ai", subscriptionType: "max" }, ""],
  [{}, { authMethod: "oauth_token", hasGatewayToken: true }, ""],
  [{}, team, "not known to be Pro or Max"],
  [{}, { authMethod: "claude.ai", subscriptionType: null }, "not known to be Pro or Max"],
  [{}, { authMethod: "oauth_token" }, "not known to be Pro or Max"],
  [{}, {}, "cannot tell"],
  [{}, undefined, "cannot tell"],
  [undefined, key, "cannot read"],
  [{ cleanupPeriodDays: 20 }, key, "does not enable channels"],
  [{ channelsEnabled: "true" }, key, "does not enable channels"],
  [{ channelsEnabled: true }, team, ""],
  [{ channelsEnabled: true, allowedChannelPlugins: [null, ours] }, team, ""],
  [{ channelsEnabled: true, allowedChannelPlugins: [] }, key, "allowedChannelPlugins"],
  [{ channelsEnabled: true, allowedChannelPlugins: [{ ...ours, marketplace: "other" }] }, key, "allowedChannelPlugins"],
]) {
  test(`under ${JSON.stringify(policy)}, for ${JSON.stringify(login)}: ${cause || "it delivers"}`, async () => {
    forgetLogin();
    const said = await whyForbidden(gives(policy), gives(login));
    assert.ok(cause ? said.includes(cause) : said === "", said);
  });
}

test("the policy is read each time, and the login again after a slash command", async () => {
  forgetLogin();
  assert.equal(await whyForbidden(gives({}), gives(key)), "");
  assert.equal(await whyForbidden(gives({}), gives(team)), "");
  assert.match(await whyForbidden(gives({ channelsEnabled: false }), gives(key)), /does not enable/);
  forgetLogin();
  assert.match(await whyForbidden(gives({}), gives(team)), /Pro or Max/);
});
