// Starts Swagger UI from a file, since pages allow no inline script.
const reference = document.getElementById("reference");
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.document,
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false, // Its colours are inline, and so cannot follow the theme.
  validatorUrl: null, // It is on another host.
  // Its own puts a link inside each route's button, which screen readers cannot tell apart.
  plugins: [({ React }) => ({ components: { DeepLink: ({ text }) => React.createElement("span", null, text) } })],
});

// It leaves these controls without a name.
const names = { textarea: "Request body", select: "Value", "[type=file]": "File" };
new MutationObserver(() => {
  for (const [selector, name] of Object.entries(names)) {
    for (const control of reference.querySelectorAll(`${selector}:not([aria-label])`)) {
      control.ariaLabel = control.closest("[data-param-name]")?.dataset.paramName ?? name;
    }
  }
}).observe(reference, { childList: true, subtree: true });
