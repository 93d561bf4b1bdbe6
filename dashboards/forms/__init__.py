from dashboards.forms.runs import ProjectForm, RunForm, UploadForm
from dashboards.forms.work import NoteForm, RepositoryForm, RuleForm, TopicForm

__all__ = ["NoteForm", "ProjectForm", "RepositoryForm", "RuleForm", "RunForm", "TopicForm", "UploadForm"]
