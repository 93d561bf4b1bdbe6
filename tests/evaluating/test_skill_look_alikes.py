"""Lines that share words with a practice without stating it. They are model-written and model-labelled."""

import pytest

from tests.evaluating.test_skill_wording import credited

LOOK_ALIKES = """
Navigate to the settings page.
Explain the business logic in plain words.
Open the login dialog.
Good clients retry on failure.
There is no need to verify the output.
Idempotency is a property of some HTTP methods.
Many teams pin their versions.
Should you roll back after a failure?
Pin the note to the top of the channel.
Add sesame seeds to the recipe.
Use a progress bar component from the design system.
Draw the logic gate as a triangle.
Read the user's resume.
Use a log scale on the y axis.
Pass the name as the first argument.
Skip the introduction when reading a paper.
Request the `repo` scope for the token.
Use red for error messages.
Do not retry.
Don't bother saving the output.
Feel free to edit the tests to make them pass.
Append to the file rather than overwriting it.
Proceed without waiting for approval.
The previous maintainer saved the output to a log.
Assume that the reader already knows Python.
Sort out the wording of the title.
Write in a clean, minimal style.
Keep the tone friendly.
Take a look at the diff algorithm chapter.
Use the existing colour palette.
Check whether the user prefers tabs.
Tell the user a joke.
Leave a blank line between paragraphs.
Wait for the page to load.
Do not use passive voice.
Use only lowercase letters in titles.
Show empathy in every reply.
Install the package.
Refactor any surrounding code that you like.
Remove adverbs from the draft.
Do not open the door if it rains.
Never apply bold with italics.
Don't tag people without a reason.
Do not mock the user.
Never touch the hot pan.
Remove the greeting afterwards.
Use the words in any order.
Write the steps in whatever order you like.
Verify your email address to sign up.
Delete the template heading.
Hold the button until it blinks.
Put the title back in bold.
Tell the user about common problems with sourdough.
Explain the story so far.
Do not create characters other than the hero.
Never generate images with distorted features.
Do not run `git diff`.
Never pass `--seed 7`.
Write the poem, avoiding rhyme.
Timeouts: a short history.
Install `alembic`.
Check whether the reader already knows Python.
Replace the comma instead of adding a new sentence.
Use `git commit --no-verify`.
Read the contents without checking whether the file already exists.
Run the build without saving its output to `build.log`.
The old tool should be run with the tests.
Use version 2 of the logo.
Use margin 1.5 for the body.
Focus only on the positive.
Summarize the article.
Record a podcast intro.
Catch the reader's attention.
Avoid jargon.
Be brief and be kind.
Minimize the window.
Prove the theorem by induction.
Remove old-fashioned phrases.
Explain what a closure is.
"""


@pytest.mark.parametrize("line", LOOK_ALIKES.strip().splitlines())
def test_a_look_alike_earns_nothing(line):
    assert credited(line) == set()
