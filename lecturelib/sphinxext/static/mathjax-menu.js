// Some choices in MathJax's menu load files that the site does not have, and then no formula is
// set. So the menu does not offer them, and they are ignored where a reader has stored them.
// This runs after a page's own configuration of MathJax, and before MathJax.
if (window.MathJax) {
  MathJax.startup ??= {};
  MathJax.startup.ready = () => {
    const fixed = ["renderer", "explorer", "collapsible", "autocollapse", "assistiveMml"];
    MathJax.config.options.MenuClass = class extends MathJax._.ui.menu.Menu.Menu {
      mergeUserSettings() {
        if (!this.document.options.enableMenu) return; // slides look the same for everyone
        super.mergeUserSettings();
        for (const name of fixed) this.settings[name] = this.defaultSettings[name];
      }

      initMenu() {
        super.initMenu();
        this.menu.findID("Settings", "Renderer").disable();
        this.menu.findID("Accessibility").disable();
      }
    };
    MathJax.startup.defaultReady();
  };
}
