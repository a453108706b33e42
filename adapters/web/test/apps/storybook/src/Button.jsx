export function Button({ label }) {
  return (
    <button style={{ padding: 20, border: 0, background: "#00ff00" }} onClick={() => console.error("No cart")}>
      {label}
    </button>
  );
}
