// The page in headless Chromium. The files share one browser.
import "./list";
import "./review";
import "./view";
