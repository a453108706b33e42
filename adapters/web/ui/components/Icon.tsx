const PATHS = {
  attach: "m20 11.5-8.1 8.1a5 5 0 0 1-7.1-7.1l8.5-8.4a3.3 3.3 0 0 1 4.7 4.7l-8.5 8.4a1.7 1.7 0 0 1-2.3-2.3L15 7",
  bell: "M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7Zm4 10.5h4",
  bellOff: "M9 4.8A6 6 0 0 1 18 10v3m-1 4H4s2-2 2-7c0-1 .2-2 .7-2.8M10 20.5h4M3 3.5l18 18",
  check: "m5 12.5 4.5 4.5L19 7.5",
  checks: "m2 12.5 4.5 4.5L16 7.5M12 16l1 1 9.5-9.5",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Zm0 4.5V12l3 2",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2ZM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
  denied: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM5.6 5.6l12.8 12.8",
  down: "M12 5v14m-6-6 6 6 6-6",
  external: "M14 4h6v6m0-6-9 9m7 1v4a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2h4",
  file: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8Zm0 0v5h5",
  fold: "m9 6 6 6-6 6",
  log: "M4 6h16M4 12h16M4 18h10",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0Zm-4 5a7 7 0 0 0 14 0m-7 7v3",
  page: "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2ZM3 9h18",
  pick: "M20 10V6a2 2 0 0 0-2-2H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4m1.5-8.5 3.4 9.5 1.8-4.3 4.3-1.8Z",
  redo: "m15 14 5-5-5-5m5 5H10a6 6 0 0 0 0 12h3",
  screen: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2Zm4 17h6m-3-4v4",
  script: "m5 7 5 5-5 5m8 1h6",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14Zm5 12 5 5",
  sides: "m8 8-4 4 4 4m8-8 4 4-4 4M4 12h16",
  stop: "M7 7h10v10H7Z",
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  up: "M12 19V5m-6 6 6-6 6 6",
  warning: "M12 4 2.5 20h19Zm0 6v4m0 3v.01",
  waveform: "M4 10v4m4-7v10m4-13v16m4-12v8m4-6v4",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
