from django.contrib.auth.views import LogoutView
from django.urls import path

from evalsite.accounts import invitations, passwords, sign_in, site

urlpatterns = [
    path("sign-in/", sign_in.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:token>/", sign_in.first_account, name="first-account"),
    path("join/<str:token>/", invitations.join, name="join"),
    path("account/", passwords.account, name="account"),
    path("reset/", passwords.forgotten, name="forgotten"),
    path("reset/<str:uidb64>/<str:token>/", passwords.Reset.as_view(), name="reset"),
    path("site/", site.site, name="site"),
]
