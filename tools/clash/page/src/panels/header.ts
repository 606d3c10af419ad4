// The title, the verdict, and saving the review.
import type { Report } from "../data";
import { button, element, fill, make, showAlert } from "../dom";
import { type Finding, hasChanged } from "../findings";
import { counted, countedKind, fileName, length } from "../format";
import { rulesFile } from "../rules";
import type { State } from "../state";

function titleOf(report: Report): string {
  const files = [...new Set(report.parts.map((part) => part.file ?? "Built-in assembly"))].map(fileName);
  return files.length > 3 ? `${files.slice(0, 2).join(", ")} and ${files.length - 2} more` : files.join(", ");
}

function verdict(report: Report): HTMLElement[] {
  const clashes = report.findings.filter((finding) => finding.kind === "clash");
  const failing = report.baseline ? clashes.filter(hasChanged).length : clashes.length;
  const noun = report.baseline ? "new or worse clash" : "clash";
  const hidden = report.rules.reduce((sum, rule) => sum + rule.hidden, 0);
  const { set_a, as_one } = report.selection;
  const pills: [unknown, string, string][] = [
    [failing, "bad", counted(failing, noun, `${noun}es`)],
    [!failing, report.missing.length ? "" : "good", `No ${noun} found`],
    [report.baseline && clashes.length > failing, "", `${countedKind(clashes.length - failing, "clash")} unchanged`],
    [report.resolved?.length, "good", counted(report.resolved?.length ?? 0, "resolved", "resolved")],
    [report.missing.length, "caution", "Not everything was checked"],
    [set_a.length + as_one.length + report.ignored.length, "", "Chosen parts only"],
    [hidden, "", counted(hidden, "hidden by rules", "hidden by rules")],
    [report.warnings.length, "caution", counted(report.warnings.length, "warning")],
  ];
  return pills.filter(([isShown]) => isShown).map(([, tone, text]) => make("span", `pill ${tone}`, text));
}

function download(name: string, text: string): void {
  const link = make("a", "");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  link.click();
}

export function startHeader({ data, findings, review }: State): void {
  const { report } = data;
  const title = titleOf(report) || "No parts";
  document.title = `${title}: interference check`;
  element("title").textContent = title;
  element("settings").textContent = [
    `Interference check of ${counted(report.parts.length, "part")}`,
    `tolerance ${length(report.tolerance)}`,
    `clearance ${length(report.clearance)}`,
  ].join(" · ");
  fill(element("verdict"), verdict(report));

  const save = button("save-rules");
  const accepted = (): Finding[] => findings.filter((finding) => review.of(finding).isAccepted);
  const update = (): void => {
    const count = accepted().length;
    save.disabled = count === 0;
    save.textContent = count ? `Save rules (${count})` : "Save rules";
    save.title = count ? "For the next run, with --rules rules.toml" : "Accept a finding first";
    if (review.isAtRisk) showAlert("This browser does not keep your review. Save the rules before you leave the page.");
  };
  save.onclick = () => {
    download("rules.toml", rulesFile(data.rulesText, accepted(), review));
    review.isAtRisk = false;
  };
  addEventListener("beforeunload", (event) => {
    if (review.isAtRisk) event.preventDefault();
  });
  review.changed.listen(update);
  update();
}
