from django.urls import path

from chat.views import about, conversations, forgetting, messages, sidebar

app_name = "chat"
urlpatterns = [
    path("", conversations.home, name="home"),
    path("new/", conversations.new, name="new"),
    path("send/", conversations.send, name="send"),
    path("search/", conversations.search, name="search"),
    path("about-you/", about.about_you, name="about"),
    path("coming-up/", about.coming_up, name="agenda"),
    path("talk-about/<int:pk>/", conversations.talk_about, name="talk_about"),
    path("c/<int:pk>/", conversations.conversation, name="conversation"),
    path("c/<int:pk>/older/", conversations.older, name="older"),
    path("c/<int:pk>/updates/", conversations.updates, name="updates"),
    path("c/<int:pk>/change/", conversations.change, name="change"),
    path("c/<int:pk>/delete/", forgetting.delete_conversation, name="delete"),
    path("m/<int:pk>/", messages.progress, name="progress"),
    path("m/<int:pk>/stop/", messages.stop, name="stop"),
    path("m/<int:pk>/again/", messages.again, name="again"),
    path("m/<int:pk>/continue/", messages.go_on, name="go_on"),
    path("m/<int:pk>/rate/", messages.rate, name="rate"),
    path("m/<int:pk>/edit/", messages.edit, name="edit"),
    path("m/<int:pk>/delete/", forgetting.delete_message, name="delete_message"),
    path("m/<int:pk>/dismiss/", messages.dismiss, name="dismiss"),
    path("m/<int:pk>/offer/", forgetting.answer_offer, name="offer"),
    path("m/<int:pk>/offer/plan/", forgetting.offer_plan, name="offer_plan"),
    path("m/<int:pk>/link/", messages.link, name="link"),
    path("m/<int:pk>/unlink/", messages.unlink, name="unlink"),
    path("m/<int:pk>/fact/", messages.forget_fact, name="fact"),
    path("m/<int:pk>/claim/", messages.judge_claim, name="claim"),
    path("sidebar/conversations/", sidebar.conversations, name="conversations"),
    path("sidebar/suggestions/", sidebar.suggested, name="suggestions"),
    path("sidebar/curiosity/", sidebar.curiosity, name="curiosity"),
    path("sidebar/agents/", sidebar.agent_monitor, name="agents"),
]
