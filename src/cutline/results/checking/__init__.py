"""Does a recorded decision still hold on new data?"""
