from dashboards.forms.runs import ProjectForm, RunForm, UploadForm
from dashboards.forms.work import NewTopicForm, NoteForm, RepositoryForm, RuleForm, TopicForm

__all__ = [
    "NewTopicForm",
    "NoteForm",
    "ProjectForm",
    "RepositoryForm",
    "RuleForm",
    "RunForm",
    "TopicForm",
    "UploadForm",
]
