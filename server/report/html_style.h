// The HTML report's style sheet. Nothing rests on hue alone: heat is one hue that grows darker,
// beside a figure and a bar that grows wider, and a diff has its signs.
#pragma once

namespace culprit::report {

inline constexpr const char* html_style = R"(
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --sunk: #f6f7f9; --rule: #d8dce2;
  --text: #1c2128; --quiet: #4b535d; --link: #0a52b3; --hot: #c2410c;
  --high: #ffc7a3; --medium: #ffe2cc; --low: #fff2e6;
  --added: #e0eeff; --added-mark: #a8ceff; --removed: #eceef1; --removed-mark: #c9ced6;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101317; --card: #191d23; --sunk: #12151a; --rule: #343b45;
    --text: #e6e9ed; --quiet: #b4bcc7; --link: #8fc2ff; --hot: #ff9052;
    --high: #68300f; --medium: #45260f; --low: #2b1e13;
    --added: #132c4c; --added-mark: #1f4f8c; --removed: #262b33; --removed-mark: #484f5b;
  }
  .picture svg { filter: invert(0.9) hue-rotate(180deg); }
}
* { box-sizing: border-box; }
body {
  max-width: 80rem; margin: 0 auto; padding: 2rem 1.25rem 4rem;
  background: var(--page); color: var(--text);
  font: 0.95rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
code, pre, .source { font: 0.84rem/1.6 ui-monospace, "DejaVu Sans Mono", monospace; }
h3 code { font-size: 1rem; font-weight: 700; }
h1 { margin: 0 0 1.25rem; font-size: 1.9rem; line-height: 1.2; }
h2 { margin: 2.25rem 0 0.75rem; font-size: 1.25rem; }
h3 { margin: 1.25rem 0 0.5rem; font-size: 1rem; }
h4 { margin: 0.25rem 0; font-size: 0.9rem; }
a { color: var(--link); }
:focus-visible { outline: 3px solid var(--link); outline-offset: -2px; }
:target { scroll-margin-top: 1rem; }
.brand { margin: 0; color: var(--hot); font-weight: 700; }
.remark { margin: 0.5rem 0; color: var(--quiet); }
.warning { padding: 0.5rem 0.9rem; border-left: 4px solid var(--hot); background: var(--medium); }
.failure { margin: 0.75rem 0 0.25rem; }
pre { margin: 0; padding: 0.5rem 0.9rem; white-space: pre-wrap; }
nav, article, pre, .source, .picture {
  border: 1px solid var(--rule); border-radius: 8px; background: var(--card);
}

nav { margin-bottom: 1rem; overflow: hidden; }
nav ol { margin: 0; padding: 0; list-style: none; }
nav li + li { border-top: 1px solid var(--rule); }
nav a {
  display: flex; flex-wrap: wrap; gap: 0.25rem 1rem; align-items: center; padding: 0.55rem 0.9rem;
  color: inherit; text-decoration: none;
}
nav a:hover { background: var(--sunk); }
.place { min-width: min(12rem, 40%); color: var(--link); }
.text { flex: 1 1 16rem; }
.rank {
  display: inline-block; min-width: 1.6rem; padding: 0 0.3rem; border-radius: 1rem;
  background: var(--text); color: var(--card); font: 700 0.85rem/1.6rem system-ui, sans-serif;
  text-align: center;
}
.chance { display: inline-flex; gap: 0.25rem; align-items: center; }
.chance b { width: 3.4rem; text-align: right; white-space: nowrap; }
.meter { width: 5rem; height: 0.5rem; border-radius: 1rem; background: var(--rule); overflow: hidden; }
.meter span { display: block; height: 100%; background: var(--hot); }
.badge {
  padding: 0.05rem 0.6rem; border: 1px dashed var(--quiet); border-radius: 1rem;
  font-size: 0.8rem; display: inline-block;
}
.badge.verified { border: 1px solid var(--link); background: var(--added); }
.badge.verified::before { content: "\2713\a0"; }

article { margin-bottom: 1rem; padding: 0.75rem 1.1rem 0.5rem; }
article:target { border-color: var(--link); }
article .source { background: var(--sunk); }
article ul, article ol { margin: 0; padding-left: 1.4rem; }
article > details { border-top: 1px solid var(--rule); }
article > details[open] { padding-bottom: 0.75rem; }
article > .columns { margin-bottom: 0.9rem; }
summary { padding: 0.45rem 0; cursor: pointer; }
.fix > summary code { margin: 0 0.5rem; }
.title { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: center; margin-bottom: 0.6rem; }
.title h3 { margin: 0; }
.title .chance { margin-left: auto; }
.columns {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr));
  gap: 0.75rem 1.25rem; align-items: start;
}
table { width: 100%; border-collapse: collapse; font-size: 0.88rem; overflow-wrap: break-word; }
th, td { padding: 0.25rem 0.75rem 0.25rem 0; text-align: left; vertical-align: baseline; }
th { color: var(--quiet); font-weight: 400; overflow-wrap: anywhere; }
td { border-top: 1px solid var(--rule); }
.picture { overflow: auto; padding: 0.25rem; }
.picture svg { display: block; height: auto; max-width: max(100%, 70rem); margin: auto; }
label { display: inline-block; margin-bottom: 0.5rem; }
label:has(:checked) + .picture svg { max-width: none; }
.picture svg > g > polygon { fill: none; }

.source { padding: 0.3rem 0; overflow: hidden; }
.line { display: flex; }
.line code { min-width: 0; padding-right: 0.5rem; white-space: pre-wrap; }
.line:target { outline: 2px solid var(--link); outline-offset: -2px; scroll-margin-top: 40vh; }
.odds, .number, .sign { flex: none; text-align: right; user-select: none; white-space: pre; }
.odds { width: 3.3rem; }
.odds a { color: inherit; }
.number { width: 4rem; padding-right: 1.1rem; color: var(--quiet); }
.sign { width: 2rem; padding-right: 0.7rem; }
.ran .odds { color: var(--quiet); }
.low { background: var(--low); box-shadow: inset 2px 0 var(--hot); }
.medium { background: var(--medium); box-shadow: inset 4px 0 var(--hot); }
.high { background: var(--high); box-shadow: inset 8px 0 var(--hot); }
article .line:is(.low, .medium, .high):not(.subject) { background: none; }
.subject, .subject code { font-weight: 700; }
.added { background: var(--added); }
.removed { background: var(--removed); }
mark { color: inherit; background: var(--added-mark); font-weight: 700; }
.removed mark { background: var(--removed-mark); }
.gap { padding: 0.15rem 0.9rem; background: var(--sunk); color: var(--quiet); }
)";

}  // namespace culprit::report
