import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Session } from "../../client/src/internal";
import { fetchRegistrations, type Registration } from "./routes";

type Item = { title: string; badge?: string; detail?: string };

const POLL_MS = 1000;
const TITLE_LENGTH = 200;
const DETAIL_LENGTH = 400;

/** The tabs on the bus, the tools that pages offer, and the slots. */
export function PagesPanel({ session, live }: { session: Session; live: boolean }) {
  const [peers, setPeers] = useState(session.peers);
  const [slots, setSlots] = useState(session.slots);
  useLayoutEffect(() => session.onPeers(setPeers), []);
  useLayoutEffect(() => session.onSlots(setSlots), []);
  const registrations = useRegistrations(live);

  const tabs = peers
    .filter(({ clientId }) => clientId !== session.clientId())
    .map(({ clientId, label, tab, role, url }) => ({
      title: String(label || tab?.title || clientId),
      badge: role,
      detail: url,
    }));
  const offered = registrations.flatMap(({ ns, tools }) =>
    tools.map(({ name, description }) => ({ title: name, badge: ns, detail: description })),
  );
  // Several tabs of one app offer the same tools.
  const tools = [...new Map(offered.map((tool) => [JSON.stringify([tool.badge, tool.title]), tool])).values()];
  return (
    <div class="pages" tabIndex={0} role="group" aria-label="Tabs, tools and slots">
      <Section title="Tabs" items={tabs}>
        No tabs. A page joins with <code>connectSession()</code>.
      </Section>
      <Section title="Page tools" items={tools}>
        No tools. A page offers them with <code>agentToolkit()</code>.
      </Section>
      <Section
        title="Slots"
        items={Object.entries(slots).map(([title, value]) => ({ title, detail: JSON.stringify(value) }))}
      >
        No shared state. A page writes it with <code>session.set()</code>.
      </Section>
      <Bookmarklet />
    </div>
  );
}

/** The children are shown if there are no items. */
function Section({ title, items, children }: { title: string; items: Item[]; children: ComponentChildren }) {
  return (
    <section>
      <h3>{title}</h3>
      {items.length === 0 ? (
        <p class="detail">{children}</p>
      ) : (
        <ul>
          {items.map((item) => (
            <ItemView {...item} />
          ))}
        </ul>
      )}
    </section>
  );
}

function ItemView({ title, badge, detail }: Item) {
  return (
    <li>
      <span class="title">{title.slice(0, TITLE_LENGTH)}</span>
      {badge && <span class="badge">{badge}</span>}
      {detail && <span class="detail">{detail.slice(0, DETAIL_LENGTH)}</span>}
    </li>
  );
}

function useRegistrations(live: boolean): Registration[] {
  const [registrations, setRegistrations] = useState<Registration[]>([]);
  useEffect(() => {
    if (!live) return;
    const refresh = async () => setRegistrations((await fetchRegistrations()) ?? []);
    void refresh();
    const timer = setInterval(refresh, POLL_MS);
    return () => clearInterval(timer);
  }, [live]);
  return live ? registrations : [];
}

const FAILURE = `The overlay could not be loaded from ${location.origin}. Its server has stopped, or this page or the browser forbids the connection.`;

const SCRIPT = `{
  const script = document.createElement("script");
  script.src = ${JSON.stringify(`${location.origin}/overlay.js`)};
  script.dataset.open = "";
  script.onerror = () => alert(${JSON.stringify(FAILURE)});
  void document.documentElement.append(script);
}`;

/** Offers the overlay to a page whose code the user would rather not touch. */
function Bookmarklet() {
  return (
    <section>
      <h3>Overlay</h3>
      <p class="detail">
        To point at a page and ask, drag{" "}
        <a href={`javascript:${encodeURIComponent(SCRIPT)}`} onClick={(event) => event.preventDefault()}>
          Ask Claude
        </a>{" "}
        to your bookmarks, and click it on that page. It lasts until the page is reloaded.
      </p>
    </section>
  );
}
