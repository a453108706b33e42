import type { ReactNode } from "react";

export const metadata = { title: "Tea shop" };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
