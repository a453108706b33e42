"use client";

import Link from "next/link";
import { useState } from "react";

export function Counter() {
  const [count, setCount] = useState(0);
  return (
    <div>
      <p>Cups: {count}</p>
      <button onClick={() => setCount(count + 1)}>Add</button>
      <Link href="/about">Terms</Link>
    </div>
  );
}
