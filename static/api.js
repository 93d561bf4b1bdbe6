// Starts Swagger UI from a file, since pages allow no inline script. Its validator is on another host, so it is off.
const reference = document.getElementById("reference");
SwaggerUIBundle({ domNode: reference, url: reference.dataset.document, deepLinking: true, validatorUrl: null });
