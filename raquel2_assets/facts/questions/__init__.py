"""What a source question asks for, and how it is asked again."""
