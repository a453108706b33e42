const FAILURE = `The overlay could not be loaded from ${location.origin}. Its server has stopped, or this page or the browser forbids the connection.`;

const SCRIPT = `{
  const script = document.createElement("script");
  script.src = ${JSON.stringify(`${location.origin}/overlay.js`)};
  script.dataset.open = "";
  script.onerror = () => alert(${JSON.stringify(FAILURE)});
  void document.documentElement.append(script);
}`;

/** Offers the overlay to a page whose code the user would rather not touch. */
export function Bookmarklet() {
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
