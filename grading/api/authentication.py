"""Token authentication."""

from rest_framework import authentication, exceptions

from grading.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = ApiToken.owner_of(key)
        if user is None:
            raise exceptions.AuthenticationFailed("That token is unknown, or it was revoked.")
        return user, None
