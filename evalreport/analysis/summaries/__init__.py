"""What one part of the cases can say, in forms that merge with what the other parts say."""
