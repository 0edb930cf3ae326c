
module Driver.Contexts (inContext) where

import Driver.Json
import Driver.Server
import Driver.Writing
import MXLoom (Managed, within)

inContext :: Writable a => Request -> IO (Managed a) -> IO Json
inContext Request {requestServer = server} make = within make $ \given -> do
  value <- write server given
  Null <$ serveInside server [("type", Text "entered"), ("value", value)]
