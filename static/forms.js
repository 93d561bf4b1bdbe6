// What keeps a form from losing work, or from doing more than was meant.
(() => {
  function countTicks(form) {
    const everything = form.elements.everything;
    const ticked = form.querySelectorAll("[data-select]:checked").length;
    const text = everything?.checked ? `All ${everything.dataset.total} selected` : `${ticked} selected`;
    form.querySelector("[data-selected-count]").textContent = text;
  }

  document.addEventListener("change", ({ target }) => {
    const form = target.closest("[data-selection]");
    if (!form || target.type !== "checkbox") return;
    const boxes = [...form.querySelectorAll("[data-select]")];
    const { everything } = form.elements;
    if (target.matches("[data-select-all]") || (target === everything && target.checked)) boxes.forEach((box) => (box.checked = target.checked));
    const isWholePage = boxes.every((box) => box.checked);
    form.querySelector("[data-select-all]").checked = isWholePage;
    if (everything && !isWholePage) everything.checked = false;
    countTicks(form);
  });
  // After Back, a browser puts the ticks back without a word.
  addEventListener("pageshow", () => document.querySelectorAll("[data-selection]:has([data-selected-count])").forEach(countTicks));

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.key !== "Enter" || !target.matches("input")) return;
    if (target.matches(".toolbar input:has(+ button)")) {
      event.preventDefault(); // Or the form's first button would be taken, whichever field this is.
      target.nextElementSibling.click();
    } else if (target.matches(".owner [aria-invalid]")) {
      event.preventDefault();
      htmx.trigger(target, "change"); // Its text is the same, so the browser sees no change.
    }
  });

  function markUnsaved({ detail }) {
    const owner = detail.elt.closest(".owner");
    if (!owner) return;
    owner.querySelectorAll("[role=status], [role=alert]").forEach((old) => old.remove());
    owner.querySelector("input").setAttribute("aria-invalid", "true");
    owner.insertAdjacentHTML("beforeend", '<p class="wrong small" role="alert">Not saved. Press Enter to try again.</p>');
  }
  document.addEventListener("htmx:sendError", markUnsaved);
  document.addEventListener("htmx:responseError", markUnsaved);
  document.addEventListener("input", ({ target }) => target.closest(".owner")?.querySelector("[role=status]")?.remove());

  // A button, or an option that has just been chosen, may carry a question to ask first.
  const question = document.getElementById("question");
  let isConfirmed = false;
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const asking = submitter?.dataset.confirm ? submitter : form.querySelector("option[data-confirm]:checked:not([selected])");
    if (!asking || isConfirmed) return;
    event.preventDefault();
    question.querySelector("p").textContent = asking.dataset.confirm;
    question.querySelector(".danger").textContent = submitter?.textContent ?? "Yes";
    question.returnValue = "";
    question.onclose = () => {
      isConfirmed = question.returnValue === "yes";
      if (isConfirmed) form.requestSubmit(submitter);
      isConfirmed = false;
    };
    question.showModal();
  });

  // A page that shows a secret answers a form. Without this, a reload would send that form again.
  if (document.getElementById("secret")) history.replaceState(null, "", location.href);

  // What was typed goes along when one of the form's own tabs loads the page again, and only then.
  const form = document.querySelector("form[data-draft]");
  if (!form) return;
  const draftsKey = `drafts ${location.pathname}`;
  const drafts = JSON.parse(sessionStorage.getItem(draftsKey) ?? "{}");
  sessionStorage.removeItem(draftsKey);
  const draft = (drafts[form.dataset.draft] ??= {});
  const fields = [...form.querySelectorAll("input:not([type=file], [type=hidden]), select, textarea:not([autocomplete=off])")];
  for (const field of fields) {
    if (field.name in draft) field.value = draft[field.name];
    else if (form.querySelector("[role=alert]") && field.value) draft[field.name] = field.value; // It was sent, and refused.
    field.addEventListener("input", () => (draft[field.name] = field.value));
  }
  document.querySelector("[data-draft-tabs]")?.addEventListener("click", ({ target }) => {
    if (target.closest("a")) sessionStorage.setItem(draftsKey, JSON.stringify(drafts));
  });
})();
