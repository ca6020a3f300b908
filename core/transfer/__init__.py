"""What every app needs to take part in an import or an export."""
